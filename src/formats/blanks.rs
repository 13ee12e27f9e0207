//! Spaces and invisible marks, which may stand beside a number and change nothing.

/// A space or an invisible mark. Tabs and line breaks are neither: they separate.
pub fn is_blank(character: char) -> bool {
    match character {
        // DOS ends a file with Ctrl-Z.
        ' ' | '\x1a' => true,
        // Marks of direction, which clipboards put around numbers.
        '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' => true,
        // Joiners, isolates and other marks of no width.
        '\u{34f}' | '\u{180e}' | '\u{200b}'..='\u{200d}' | '\u{2060}'..='\u{206f}' => true,
        // The soft hyphen, variation selectors, and a byte order mark where files were joined.
        '\u{ad}' | '\u{fe00}'..='\u{fe0f}' | '\u{feff}' => true,
        _ => !character.is_ascii() && character.is_whitespace(),
    }
}

/// The text without the blanks at its ends.
#[inline]
pub fn trim(mut text: &[u8]) -> &[u8] {
    while let Some(rest) = strip_first(text) {
        text = rest;
    }
    while let Some(rest) = strip_last(text) {
        text = rest;
    }
    text
}

/// The text without the blanks, tabs and line breaks at its start.
pub fn trim_lines_start(mut text: &[u8]) -> &[u8] {
    while let Some(rest) = strip_first(text.trim_ascii_start()) {
        text = rest;
    }
    text.trim_ascii_start()
}

/// What follows the first character, if that is a blank.
#[inline]
pub fn strip_first(text: &[u8]) -> Option<&[u8]> {
    let length = match text.first()? {
        b'!'..=b'~' => return None,
        0xc0..=0xdf => 2,
        0xe0..=0xff => 3,
        _ => 1,
    };
    let (first, rest) = text.split_at_checked(length)?;
    is_one_blank(first).then_some(rest)
}

#[inline]
fn strip_last(text: &[u8]) -> Option<&[u8]> {
    let length = match text {
        [] | [.., b'!'..=b'~'] => return None,
        [.., 0xc0..=0xdf, 0x80..=0xbf] => 2,
        [.., 0xe0..=0xff, 0x80..=0xbf, 0x80..=0xbf] => 3,
        _ => 1,
    };
    let (rest, last) = text.split_at(text.len() - length);
    is_one_blank(last).then_some(rest)
}

fn is_one_blank(bytes: &[u8]) -> bool {
    match *bytes {
        // The non-breaking space of Latin-1 and of UTF-8, which is by far the commonest.
        [0xa0] | [0xc2, 0xa0] => true,
        [byte] => byte.is_ascii() && is_blank(byte.into()),
        _ => str::from_utf8(bytes).is_ok_and(|text| text.starts_with(is_blank)),
    }
}

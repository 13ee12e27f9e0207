//! A child process that does not outlive its test.

use std::io::PipeReader;
use std::process::{Child, Command, ExitStatus, Stdio};

use tempfile::NamedTempFile;

use super::eventually;

pub struct Process {
    child: Child,
    log: NamedTempFile,
}

impl Process {
    pub fn spawn(command: &mut Command) -> Self {
        let log = NamedTempFile::new().unwrap();
        command.stdout(Stdio::null()).stderr(log.reopen().unwrap());
        Self::start(command, log)
    }

    /// Like `2>&1 |` in a shell: all output goes to the pipe, and none to [`log`](Self::log).
    pub fn piped(command: &mut Command) -> (Self, PipeReader) {
        let (reader, writer) = std::io::pipe().unwrap();
        command.stdout(writer.try_clone().unwrap()).stderr(writer);
        (Self::start(command, NamedTempFile::new().unwrap()), reader)
    }

    fn start(command: &mut Command, log: NamedTempFile) -> Self {
        match command.spawn() {
            Ok(child) => Self { child, log },
            Err(error) => panic!("cannot run {command:?}: {error}"),
        }
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    /// Its standard error so far.
    pub fn log(&self) -> String {
        String::from_utf8_lossy(&std::fs::read(&self.log).unwrap()).into()
    }

    /// Waits for a whole line of the log to have `words`, and returns what follows them in it.
    pub fn wait_for_log(&mut self, words: &str) -> String {
        let mut rest = None;
        eventually(&format!("the log says `{words}`"), || {
            let log = self.log();
            assert!(
                self.child.try_wait().unwrap().is_none(),
                "it exited:\n{log}"
            );
            rest = log
                .split_inclusive('\n')
                .filter(|line| line.ends_with('\n'))
                .find_map(|line| Some(line.split_once(words)?.1.to_owned()));
            rest.is_some()
        });
        rest.unwrap()
    }

    /// Sends a signal, such as `TERM`.
    pub fn signal(&self, name: &str) {
        let kill = format!("kill -s {name} {}", self.child.id());
        assert!(
            Command::new("sh")
                .args(["-c", &kill])
                .status()
                .unwrap()
                .success()
        );
    }

    pub fn exit_status(&mut self) -> ExitStatus {
        eventually("it exits", || self.child.try_wait().unwrap().is_some());
        self.child.wait().unwrap()
    }

    pub fn kill(&mut self) {
        self.child.kill().unwrap();
        self.child.wait().unwrap();
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
    }
}

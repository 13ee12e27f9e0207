// A binary heap that gives up its items in order of falling `length`.

/** @template {{length: bigint}} Item */
export class Heap {
  /** @type {Item[]} */
  #items = [];

  /** @param {Item} item */
  push(item) {
    const items = this.#items;
    let at = items.length;
    while (at > 0) {
      const parent = (at - 1) >> 1;
      if (items[parent].length >= item.length) break;
      items[at] = items[parent];
      at = parent;
    }
    items[at] = item;
  }

  /** @returns {Item | undefined} */
  pop() {
    const items = this.#items;
    const longest = items[0];
    const last = items.pop();
    if (!last || items.length === 0) return last;
    let at = 0;
    for (let child = 1; child < items.length; child = 2 * at + 1) {
      if (child + 1 < items.length && items[child + 1].length > items[child].length) child++;
      if (items[child].length <= last.length) break;
      items[at] = items[child];
      at = child;
    }
    items[at] = last;
    return longest;
  }
}

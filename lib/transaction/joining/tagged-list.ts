/** Tags whatever is pushed onto someone else's array from now on, so that it can be taken out again. */
export class TaggedList<Tag> {
  private readonly tags: (readonly Tag[])[];

  constructor(
    private readonly list: unknown[],
    currentTags: () => readonly Tag[],
  ) {
    this.tags = list.map(() => []);
    const push = (...items: unknown[]): number => {
      const tags = currentTags();
      for (const item of items) {
        this.tags[list.length] = tags;
        list[list.length] = item;
      }
      return list.length;
    };
    Object.defineProperty(list, 'push', { value: push, configurable: true });
  }

  remove(tag: Tag): void {
    let kept = 0;
    this.list.forEach((item, place) => {
      const tags = this.tags[place] ?? [];
      if (tags.includes(tag)) return;
      this.tags[kept] = tags;
      this.list[kept++] = item;
    });
    this.list.length = this.tags.length = kept;
  }
}

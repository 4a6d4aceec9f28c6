/** Holds handlers until the test lets them go. */
export class Gate {
  arrived = 0;
  open!: () => void;
  private readonly opened = new Promise<void>((resolve) => (this.open = resolve));

  pass(): Promise<void> {
    this.arrived++;
    return this.opened;
  }
}

export function range(length: number): number[] {
  return Array.from({ length }, (_, index) => index);
}

export type FrameHeaders = Record<string, string | undefined>;

export interface Frame {
  readonly command: string;
  readonly headers: FrameHeaders;
  readonly body: Buffer;
  /** Its bytes on the wire, up to and including the NUL. */
  readonly size: number;
}

export const NUL = 0;
export const LF = 10;
export const CR = 13;

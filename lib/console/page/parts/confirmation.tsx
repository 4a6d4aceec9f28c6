import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';

export interface Question {
  title: string;
  text: string;
  yes: string;
}

interface ConfirmationProps extends Question {
  look: string | undefined;
  onAnswer: (yes: boolean) => void;
}

/** The first button gets the focus, so a second press of Enter destroys nothing. */
export function Confirmation({ title, text, yes, look, onAnswer }: ConfirmationProps): VNode {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog ref={dialog} aria-label={title} onClose={() => onAnswer(dialog.current?.returnValue === 'yes')}>
      <h2>{title}</h2>
      <p>{text}</p>
      <div class="row">
        <button onClick={() => dialog.current?.close()}>Cancel</button>
        <button class={`primary ${look ?? ''}`} onClick={() => dialog.current?.close('yes')}>
          {yes}
        </button>
      </div>
    </dialog>
  );
}

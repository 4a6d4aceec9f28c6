import { once } from 'node:events';
import { connect } from 'node:net';
import type { Address } from './recipe.js';

/** Writes a greeting to a port, and gives the start of the answer. */
export async function greet(host: string, port: number, greeting: string): Promise<string> {
  const socket = connect(port, host).setTimeout(10_000, () => socket.destroy(new Error('No answer')));
  socket.on('end', () => socket.destroy(new Error('Closed without an answer')));
  try {
    socket.write(greeting);
    return String(await once(socket, 'data'));
  } finally {
    socket.destroy();
  }
}

export async function probeStomp({ host, port, login, passcode }: Address): Promise<void> {
  const frame = `CONNECT\naccept-version:1.2\nhost:/\nlogin:${login}\npasscode:${passcode}\n\n\0`;
  const answer = await greet(host, port, frame);
  if (!answer.startsWith('CONNECTED')) throw new Error(answer);
}

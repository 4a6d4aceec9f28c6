import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { JVM_OPTIONS } from './jvm.js';
import { probeStomp } from './probes.js';
import { type Address, addressOf, cached, HOST, LOGIN, PASSCODE, type Recipe } from './recipe.js';

const ARTEMIS = cached('artemis', 'bin', 'artemis');

const ALL_BUT_SEND = ['createAddress', 'createDurableQueue', 'createNonDurableQueue', 'consume', 'browse'];
const PERMISSIONS = ALL_BUT_SEND.map((type) => `<permission type="${type}" roles="amq"/>`).join('');
// `#` stands for whole words, and `*` for at least one character.
const FORBIDDEN = ['forbidden.#', 'forbidden*.#']
  .map((match) => `<security-setting match="${match}">${PERMISSIONS}</security-setting>`)
  .join('');

export const artemis: Recipe = {
  isInstalled: () => existsSync(ARTEMIS),

  async probe(address) {
    await probeStomp(address);
    // The acceptors open in no set order. The main one speaks STOMP too.
    await probeStomp({ ...address, port: Number(new URL(address.jmsUrl!).port) });
  },

  async prepare(folder, freePort) {
    const [stompPort, corePort] = [await freePort(), await freePort()];
    await promisify(execFile)(ARTEMIS, [
      ...['create', folder, '--silent', '--force', '--no-web', '--no-autotune', '--nio'],
      ...['--no-amqp-acceptor', '--no-hornetq-acceptor', '--no-mqtt-acceptor'],
      ...['--host', HOST, '--require-login', '--user', LOGIN, '--password', PASSCODE],
    ]);
    const file = join(folder, 'etc', 'broker.xml');
    const configuration = (await readFile(file, 'utf8'))
      .replace(`${HOST}:61613`, `${HOST}:${stompPort}`)
      .replace(`${HOST}:61616`, `${HOST}:${corePort}`)
      .replace('<security-settings>', `$&${FORBIDDEN}`)
      // By default it blocks producers on a disk that is 90% full, however much room that leaves.
      .replace('<max-disk-usage>90<', '<max-disk-usage>100<');
    await writeFile(file, configuration);
    return {
      address: { ...addressOf('stomp', stompPort), jmsUrl: `tcp://${HOST}:${corePort}` },
      command: [join(folder, 'bin', 'artemis'), 'run'],
      env: { JAVA_ARGS: [...JVM_OPTIONS, '--add-opens java.base/jdk.internal.misc=ALL-UNNAMED'].join(' ') },
    };
  },
};

/** The queues that are delivering a message though they have no consumer. */
export async function strandedOn({ jmsUrl, login, passcode }: Address): Promise<string[]> {
  const { stdout } = await promisify(execFile)(ARTEMIS, [
    ...['queue', 'stat', '--json', '--url', jmsUrl!, '--user', login, '--password', passcode],
    ...['--field', 'DELIVERING_COUNT', '--operation', 'GREATER_THAN', '--value', '0'],
  ]);
  const queues: { name: string; consumerCount: string }[] = JSON.parse(stdout).data;
  return queues.filter(({ consumerCount }) => consumerCount === '0').map(({ name }) => name);
}

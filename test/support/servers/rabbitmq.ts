import { existsSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { greet, probeStomp } from './probes.js';
import { addressOf, HOST, LOGIN, PASSCODE, type Recipe } from './recipe.js';

const SERVER = '/usr/lib/rabbitmq/bin/rabbitmq-server';
const AMQP_GREETING = 'AMQP\x00\x00\x09\x01';
const NOT_FORBIDDEN = '^(?!forbidden)';

function definitions(queueType: string): object {
  const grant = { user: LOGIN, vhost: '/', write: NOT_FORBIDDEN, read: '.*' };
  return {
    vhosts: [{ name: '/', metadata: { default_queue_type: queueType } }],
    users: [{ name: LOGIN, password: PASSCODE, tags: [] }],
    // No permission covers a send to one queue, but a send to /queue/x also declares it.
    permissions: [{ ...grant, configure: NOT_FORBIDDEN }],
    topic_permissions: [{ ...grant, exchange: 'amq.topic' }],
  };
}

function rabbitmqWith(queueType: 'classic' | 'quorum'): Recipe {
  return {
    isInstalled: () => existsSync(SERVER),

    async probe(address) {
      // AMQP opens last.
      await greet(address.host, Number(new URL(address.amqpUrl!).port), AMQP_GREETING);
      await probeStomp(address);
    },

    async prepare(folder, freePort) {
      const [stompPort, amqpPort] = [await freePort(), await freePort()];
      const write = async (name: string, content: string): Promise<string> => {
        await writeFile(join(folder, name), content);
        return join(folder, name);
      };
      const settings = [
        `listeners.tcp.1 = ${HOST}:${amqpPort}`,
        `stomp.listeners.tcp.1 = ${HOST}:${stompPort}`,
        `load_definitions = ${await write('definitions.json', JSON.stringify(definitions(queueType)))}`,
      ];
      return {
        address: { ...addressOf('stomp', stompPort), amqpUrl: addressOf('amqp', amqpPort).url },
        // Left to itself, Erlang starts an epmd that outlives it.
        command: ['sh', '-c', `epmd & exec ${SERVER}`],
        env: {
          HOME: folder,
          ERL_EPMD_ADDRESS: HOST,
          ERL_EPMD_PORT: String(await freePort()),
          ERL_AFLAGS: '-kernel inet_dist_use_interface {127,0,0,1}',
          RABBITMQ_NODENAME: 'rabbit@localhost',
          RABBITMQ_DIST_PORT: String(await freePort()),
          RABBITMQ_CONF_ENV_FILE: join(folder, 'rabbitmq-env.conf'),
          RABBITMQ_CONFIG_FILE: await write('rabbitmq.conf', `${settings.join('\n')}\n`),
          RABBITMQ_ENABLED_PLUGINS_FILE: await write('enabled_plugins', '[rabbitmq_stomp].'),
          RABBITMQ_MNESIA_BASE: join(folder, 'data'),
          RABBITMQ_LOG_BASE: folder,
          RABBITMQ_LOGS: '-',
          // Makes the script become the server, so that signals reach it.
          RABBITMQ_ALLOW_INPUT: 'true',
          // Idle schedulers sleep, and leave the cores to the tests.
          RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS: '-noinput +sbwt none +sbwtdcpu none +sbwtdio none',
        },
      };
    },
  };
}

export const rabbitmq = rabbitmqWith('classic');
export const rabbitmqQuorum = rabbitmqWith('quorum');

import { existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { JVM_OPTIONS } from './jvm.js';
import { probeStomp } from './probes.js';
import { addressOf, cached, HOST, LOGIN, PASSCODE, type Recipe } from './recipe.js';

const SOURCE = fileURLToPath(new URL('../../java/activemq/ActiveMqServer.java', import.meta.url));

function activemqFrom(jars: string, ...moreJars: string[]): Recipe {
  return {
    isInstalled: () => existsSync(jars),
    probe: probeStomp,
    async prepare(_folder, freePort) {
      const address = {
        ...addressOf('stomp', await freePort()),
        jmsUrl: `tcp://${HOST}:${await freePort()}`,
      };
      const classPath = [`${jars}/*`, ...moreJars].join(':');
      // STOMP opens last, so its answer means that both are ready.
      const connectors = [address.jmsUrl, `stomp://${HOST}:${address.port}`];
      return {
        address,
        command: ['java', ...JVM_OPTIONS, '-cp', classPath, SOURCE, LOGIN, PASSCODE, ...connectors],
      };
    },
  };
}

export const activemq = activemqFrom(
  '/usr/share/activemq/lib',
  '/usr/share/java/slf4j-simple.jar',
  '/usr/share/activemq/lib/optional/*',
);
export const activemq6 = activemqFrom(cached('activemq6'));

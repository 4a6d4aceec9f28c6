import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { type Address, addressOf, HOST, LOGIN, PASSCODE, type Recipe } from './recipe.js';

const SERVER = '/usr/sbin/mariadbd';

export async function runOnMariadb({ url }: Address, sql: string): Promise<void> {
  const { createConnection } = await import('mysql2/promise');
  const connection = await createConnection(url);
  await connection.query(sql).finally(() => connection.end());
}

export const mariadb: Recipe = {
  isInstalled: () => existsSync(SERVER),
  probe: (address) => runOnMariadb(address, 'SELECT 1'),

  async prepare(folder, freePort) {
    const port = await freePort();
    // A starting server deletes the temporary tables it finds, so each has its own tmpdir.
    const common = ['--no-defaults', `--datadir=${folder}/data`, `--tmpdir=${folder}`, '--skip-name-resolve'];
    await promisify(execFile)('mariadb-install-db', [...common, '--skip-test-db']);
    const grants = join(folder, 'grants.sql');
    await writeFile(grants, `GRANT ALL ON *.* TO '${LOGIN}'@'${HOST}' IDENTIFIED BY '${PASSCODE}';\n`);
    return {
      address: addressOf('mysql', port),
      command: [
        ...[SERVER, ...common, `--user=${userInfo().username}`, `--init-file=${grants}`],
        ...[`--bind-address=${HOST}`, `--port=${port}`, `--socket=${folder}/socket`],
        ...['--max-connections=300', '--character-set-server=utf8mb4'],
      ],
    };
  },
};

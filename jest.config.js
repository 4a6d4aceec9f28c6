export default {
  roots: ['<rootDir>/test', '<rootDir>/sample-app/test'],
  testRegex: '\\.spec\\.ts$',
  extensionsToTreatAsEsm: ['.ts'],
  transform: {
    '\\.ts$': ['ts-jest', { useESM: true, tsconfig: 'test/tsconfig.json', diagnostics: false }],
  },
  moduleNameMapper: {
    '^(\\.{1,2}/.*)\\.js$': '$1',
    '^nestjs-message-driven$': '<rootDir>/lib/index.ts',
    '^nestjs-message-driven/(\\w+)$': '<rootDir>/lib/$1/index.ts',
  },
  globalSetup: '<rootDir>/test/support/servers/global-setup.js',
  globalTeardown: '<rootDir>/test/support/servers/global-teardown.js',
  // Most tests wait for a server, so even two cores have room for three.
  maxWorkers: 3,
  testTimeout: 60_000,
};

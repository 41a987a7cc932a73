import { availableParallelism } from 'node:os';
import type { Config } from 'jest';

const jsc = {
  parser: { syntax: 'typescript', decorators: true },
  transform: { decoratorMetadata: true },
  target: 'esnext',
};

const config: Config = {
  testMatch: ['<rootDir>/{test,samples}/**/*.test.ts'],
  modulePathIgnorePatterns: ['<rootDir>/dist/'],
  extensionsToTreatAsEsm: ['.ts'],
  transform: { '\\.ts$': ['@swc/jest', { jsc }] },
  moduleNameMapper: {
    '^kindsmith$': '<rootDir>/src/index.ts',
    '^kindsmith/kinds$': '<rootDir>/lib/api/kinds.ts',
    '^kindsmith/testing$': '<rootDir>/src/testing/index.ts',
    '^(\\.{1,2}/.*)\\.js$': '$1',
  },
  // jest runs CommonJS modules before ES modules, whatever the order of imports, and tsyringe needs this first.
  setupFiles: ['reflect-metadata'],
  globalSetup: '<rootDir>/src/testing/control-plane/global-setup.ts',
  // Most of the time goes in waiting for other processes.
  maxWorkers: Math.min(4, availableParallelism()),
  testTimeout: 60_000,
  // Concurrent tests mostly wait.
  maxConcurrency: 12,
};

export default config;

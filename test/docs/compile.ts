import { join } from 'node:path';
import ts from 'typescript';
import { ROOT } from '../packaging/checkout.js';
import type { CodeBlock } from './pages.js';

export interface Example extends CodeBlock {
  readonly page: string;
}

/** As strict as a project that `nest new` makes. */
const OPTIONS: ts.CompilerOptions = {
  module: ts.ModuleKind.NodeNext,
  moduleDetection: ts.ModuleDetectionKind.Force,
  target: ts.ScriptTarget.ES2023,
  lib: ['lib.es2023.d.ts'],
  types: ['node', 'jest'],
  strict: true,
  strictPropertyInitialization: false,
  experimentalDecorators: true,
  emitDecoratorMetadata: true,
  skipLibCheck: true,
  noEmit: true,
  paths: {
    'nestjs-message-driven': [join(ROOT, 'lib/index.ts')],
    'nestjs-message-driven/*': [join(ROOT, 'lib/*/index.ts')],
  },
};

/** Makes each example a module beside its page, and returns the function that lists one's errors. */
export function compile(examples: readonly Example[]): (example: Example) => string[] {
  const pathOf = ({ page, line }: Example) => join(ROOT, `${page}.${line}.ts`);
  const texts = new Map(examples.map((example) => [pathOf(example), example.code]));
  const host = ts.createCompilerHost(OPTIONS);
  host.readFile = (path) => texts.get(path) ?? ts.sys.readFile(path);
  const program = ts.createProgram([...texts.keys()], OPTIONS, host);

  return (example) => {
    const file = program.getSourceFile(pathOf(example))!;
    const errors = example.info.includes('fragment')
      ? fragmentErrors(example.code)
      : [...program.getSyntacticDiagnostics(file), ...program.getSemanticDiagnostics(file)];
    return errors.map(({ start = 0, messageText }) => {
      const line = example.line + example.code.slice(0, start).split('\n').length;
      return `${example.page}:${line}: ${ts.flattenDiagnosticMessageText(messageText, ' ')}`;
    });
  };
}

/** A fragment is statements, the members of a class, or the properties of an object. */
function fragmentErrors(code: string): readonly ts.Diagnostic[] {
  const parse = (text: string) => ts.transpileModule(text, { reportDiagnostics: true }).diagnostics ?? [];
  const fitsInside = [`class Fragment {${code}}`, `({${code}})`].some((text) => parse(text).length === 0);
  return fitsInside ? [] : parse(code);
}

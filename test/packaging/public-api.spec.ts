// After a change that is meant: npm test -- test/packaging/public-api -u
import { join } from 'node:path';
import ts from 'typescript';
import { MANIFEST, ROOT, SUBPATHS } from './checkout.js';

const entryOf = (subpath: string) => join(ROOT, 'lib', subpath, 'index.ts');
const program = ts.createProgram(SUBPATHS.map(entryOf), {
  module: ts.ModuleKind.NodeNext,
  target: ts.ScriptTarget.ES2022,
  types: ['node'],
  strict: true,
});
const checker = program.getTypeChecker();

const FORMAT = ts.TypeFormatFlags.NoTruncation | ts.TypeFormatFlags.UseAliasDefinedOutsideCurrentScope;
const print = (type: ts.Type, flags = 0) => checker.typeToString(type, undefined, FORMAT | flags);
const byName = (a: ts.Symbol, b: ts.Symbol) => (a.name < b.name ? -1 : 1);

/** What a user can reach, without what is inherited from another package. */
function isOurs({ name, declarations: [declaration] = [] }: ts.Symbol): boolean {
  if (!declaration || name.startsWith('#') || name.startsWith('__@')) return false;
  const hidden = ts.getCombinedModifierFlags(declaration) & ts.ModifierFlags.NonPublicAccessibilityModifier;
  return (
    !hidden &&
    !program.isSourceFileFromExternalLibrary(declaration.getSourceFile()) &&
    !program.isSourceFileDefaultLibrary(declaration.getSourceFile())
  );
}

function membersOf(type: ts.Type, prefix = ''): string[] {
  return type
    .getProperties()
    .filter(isOurs)
    .sort(byName)
    .map((member) => {
      const optional = member.flags & ts.SymbolFlags.Optional ? '?' : '';
      return `  ${prefix}${member.name}${optional}: ${print(checker.getTypeOfSymbol(member))}`;
    });
}

function describeExport(exported: ts.Symbol): string[] {
  const { name } = exported;
  const symbol = exported.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(exported) : exported;
  const [value, type] = [checker.getTypeOfSymbol(symbol), checker.getDeclaredTypeOfSymbol(symbol)];
  if (symbol.flags & ts.SymbolFlags.Class)
    return [`class ${name}`, ...membersOf(value, 'static '), ...membersOf(type)];
  if (symbol.flags & ts.SymbolFlags.Interface) return [`interface ${name}`, ...membersOf(type)];
  if (symbol.flags & ts.SymbolFlags.TypeAlias)
    return [`type ${name} = ${print(type, ts.TypeFormatFlags.InTypeAlias)}`];
  const signatures = value
    .getCallSignatures()
    .map((each) => checker.signatureToString(each, undefined, FORMAT));
  return signatures.length > 0
    ? signatures.map((each) => `function ${name}${each}`)
    : [`const ${name}: ${print(value)}`];
}

it.each(SUBPATHS)(`keeps the public API of ${MANIFEST.name}%s`, (subpath) => {
  const entry = program.getSourceFile(entryOf(subpath));
  if (!entry) throw new Error(`package.json exports .${subpath}, but lib${subpath}/index.ts is missing.`);
  const exported = checker.getExportsOfModule(checker.getSymbolAtLocation(entry)!);
  expect(exported.sort(byName).flatMap(describeExport).join('\n')).toMatchSnapshot();
});

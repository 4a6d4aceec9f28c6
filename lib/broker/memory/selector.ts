import type { MessageHeaders } from '../../message/message.js';
import { SelectorTokens } from './selector-tokens.js';

export type Selector = (headers: MessageHeaders) => boolean;

/** `undefined` is SQL's unknown. Headers are always strings, as they are when STOMP sends them. */
type Value = string | number | boolean | undefined;
type Expression = (headers: MessageHeaders) => Value;
type Operator = (left: Value, right: Value) => Value;

const JMS_FIELDS = new Map<string, Expression>([
  ['JMSType', (headers) => headers['type']],
  ['JMSCorrelationID', (headers) => headers['correlation-id']],
  ['JMSPriority', (headers) => Number(headers['priority'] ?? 4)],
]);

const not = (value: Value): Value => (typeof value === 'boolean' ? !value : undefined);
const and: Operator = (a, b) =>
  a === false || b === false ? false : (a === true && b === true) || undefined;
const equal: Operator = (a, b) => (a === undefined || b === undefined ? undefined : a === b);
const numeric =
  (operate: (a: number, b: number) => Value): Operator =>
  (a, b) =>
    typeof a === 'number' && typeof b === 'number' ? operate(a, b) : undefined;

const OR = { OR: (a: Value, b: Value): Value => not(and(not(a), not(b))) };
const COMPARISONS = {
  '=': equal,
  '<>': (a: Value, b: Value): Value => not(equal(a, b)),
  '<': numeric((a, b) => a < b),
  '<=': numeric((a, b) => a <= b),
  '>': numeric((a, b) => a > b),
  '>=': numeric((a, b) => a >= b),
};
const SUMS = { '+': numeric((a, b) => a + b), '-': numeric((a, b) => a - b) };
const PRODUCTS = { '*': numeric((a, b) => a * b), '/': numeric((a, b) => a / b) };

/** Compiles a JMS selector, or throws a `SyntaxError`. */
export function compileSelector(selector: string | undefined): Selector {
  if (selector === undefined) return () => true;
  const tokens = new SelectorTokens(selector);

  const chain = (operators: Record<string, Operator>, operand: () => Expression): Expression => {
    let result = operand();
    for (let name; (name = tokens.accept(...Object.keys(operators)));) {
      const [left, operate, right] = [result, operators[name], operand()];
      result = (headers) => operate?.(left(headers), right(headers));
    }
    return result;
  };
  const negatedIf = (negated: unknown, test: Expression): Expression =>
    negated ? (headers) => not(test(headers)) : test;

  const disjunction = (): Expression => chain(OR, () => chain({ AND: and }, negation));
  const negation = (): Expression => (tokens.accept('NOT') ? negatedIf(true, negation()) : predicate());
  const sum = (): Expression => chain(SUMS, () => chain(PRODUCTS, primary));

  function predicate(): Expression {
    const subject = chain(COMPARISONS, sum);
    const is = tokens.accept('IS');
    const negated = tokens.accept('NOT');
    const test = is ? nullTest() : valueTest();
    if (test) return negatedIf(negated, (headers) => test(subject(headers), headers));
    if (negated) throw new SyntaxError('IN, LIKE or BETWEEN must follow NOT');
    return subject;
  }

  function nullTest(): (value: Value) => Value {
    tokens.expect('NULL');
    return (value) => value === undefined;
  }

  function valueTest(): ((value: Value, headers: MessageHeaders) => Value) | undefined {
    if (tokens.accept('BETWEEN')) {
      const low = sum();
      tokens.expect('AND');
      const high = sum();
      return (value, headers) =>
        and(COMPARISONS['>='](value, low(headers)), COMPARISONS['<='](value, high(headers)));
    }
    if (tokens.accept('IN')) {
      const members = new Set<Value>();
      tokens.expect('(');
      do members.add(tokens.next('text').value);
      while (tokens.accept(','));
      tokens.expect(')');
      return (value) => (value === undefined ? undefined : members.has(value));
    }
    if (!tokens.accept('LIKE')) return undefined;
    const pattern = likePattern(
      tokens.next('text').value,
      tokens.accept('ESCAPE') && tokens.next('text').value,
    );
    return (value) => (typeof value === 'string' ? pattern.test(value) : undefined);
  }

  function primary(): Expression {
    if (tokens.accept('(')) {
      const inner = disjunction();
      tokens.expect(')');
      return inner;
    }
    const sign = tokens.accept('-', '+');
    if (sign) {
      const operand = primary();
      return (headers) => SUMS[sign](0, operand(headers));
    }
    const truth = tokens.accept('TRUE', 'FALSE');
    if (truth) return () => truth === 'TRUE';

    const { kind, value } = tokens.next();
    if (kind === 'symbol') throw new SyntaxError(`"${value}" is out of place`);
    if (kind !== 'word') return () => (kind === 'number' ? Number(value) : value);
    return (
      JMS_FIELDS.get(value) ?? ((headers) => (Object.hasOwn(headers, value) ? headers[value] : undefined))
    );
  }

  const expression = disjunction();
  tokens.expectEnd();
  return (headers) => expression(headers) === true;
}

function likePattern(like: string, escape: string | undefined): RegExp {
  let source = '';
  let escaped = false;
  for (const character of like) {
    if (!escaped && character === escape) {
      escaped = true;
      continue;
    }
    if (!escaped && character === '%') source += '.*';
    else if (!escaped && character === '_') source += '.';
    else source += `\\u{${character.codePointAt(0)?.toString(16)}}`;
    escaped = false;
  }
  return new RegExp(`^${source}$`, 'su');
}

/** Matches a statement that opens with one of the alternatives, after any comments. */
export function statementStartingWith(alternatives: string): RegExp {
  return new RegExp(String.raw`^(?:\s|--[^\n]*\n|/\*(?:[^*]|\*(?!/))*\*/)*(?:${alternatives})\b`, 'i');
}

export const TRANSACTION_CONTROL = String.raw`commit|end|abort|start\s+transaction|begin(?!\s+not\s+atomic)|rollback(?!(?:\s+\w+)?\s+to\b)`;

export const READ_ONLY = statementStartingWith('select');

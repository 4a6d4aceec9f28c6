import { check, type Evidence } from './checker.js';

const row = (stage: string, n: number, token = 'kept') => ({ stage, n, token, worker: 'a', attempt: 1 });
const receipt = (id: string, token = 'kept') => ({ headers: { mdb_id: id }, body: { n: 0, token } });
const deadShipment = (reason: string) => ({
  order: [],
  event: [],
  shipment: [
    { headers: { mdb_id: 'x', mdb_reason: reason, mdb_error: 'Why' }, body: { n: 0, token: 'kept' } },
  ],
});

const [order, shipment] = [row('order', 0), row('shipment', 0)];
const SOUND: Evidence = {
  accepted: 1,
  effects: [order, shipment],
  dead: { order: [], shipment: [], event: [] },
  receipts: [receipt('r'), receipt('r')],
  unsent: 0,
};

describe('the checker', () => {
  it('accepts a message that is sent again under its id', () => {
    expect(check(SOUND).violations).toEqual({});
  });

  it.each<[string, Partial<Evidence>]>([
    ['lost', { accepted: 2 }],
    ['lost', { effects: [order] }],
    ['lost', { receipts: [] }],
    ['applied twice', { effects: [order, shipment, shipment] }],
    ['sent under two ids', { receipts: [receipt('r'), receipt('s')] }],
    ['sent for work that rolled back', { receipts: [receipt('r', 'undone')] }],
    ['sent for work that rolled back', { effects: [order, row('shipment', 0, 'undone')] }],
    ['sent for work that rolled back', { effects: [order, shipment, row('event', 1)] }],
    ['both applied and dead', { dead: deadShipment('crashed') }],
    ['dead for no good reason', { effects: [order], dead: deadShipment('attempts-exhausted') }],
    ['in doubt', { unsent: 1 }],
  ])('finds "%s" (%#)', (violation, change) => {
    expect(Object.keys(check({ ...SOUND, ...change }).violations)).toEqual([violation]);
  });
});

import { describeWorkers } from '../support/workers/rig.js';
import { Orders } from './orders.js';

describeWorkers('an instance that never comes back', (rig) => {
  it('has what it committed sent by one that is running already', async () => {
    const orders = new Orders(rig);
    // It consumes nothing, so no redelivery can stand in for its recovery.
    const bystander = await orders.worker({ consume: false });
    await bystander.waitFor(() => bystander.ready);
    const numbers = await orders.send(1);
    await orders.crash({ crash: { step: 'after the commit', n: 0 } });

    await orders.finish(bystander, 1);
    await orders.expectAppliedOnce(numbers);
  });

  it('passes on a message that waits for its redelivery, with its count of attempts', async () => {
    const orders = new Orders(rig);
    const numbers = await orders.send(1);
    const lost = await orders.worker({ failing: 0, endpoint: { redeliveryInterval: 4000 } });
    await lost.waitFor(async () => lost.ready && (await rig.ledger.unsent()) === 1 && (await lost.isIdle()));
    await lost.end('SIGKILL');

    await orders.finish(await orders.worker(), 1);
    await orders.expectAppliedOnce(numbers);
    expect(await rig.ledger.effects()).toMatchObject([{ worker: 'worker-2', attempt: 2 }]);
  });

  it('loses its messages to the others while it is frozen, and its claims when its connections end', async () => {
    const orders = new Orders(rig);
    const numbers = await orders.send(10);
    const frozen = await orders.worker({ hold: 'for ever', heartbeat: 1000, endpoint: { maxPoolSize: 2 } });
    await frozen.waitFor(() => frozen.reports('handled').length === 2);
    frozen.signal('SIGSTOP');

    // The two that are claimed must not keep its two slots, nor spend their only attempt.
    const heir = await orders.worker({ endpoint: { maxPoolSize: 2, redeliveryAttempts: 0 } });
    await heir.waitFor(async () => (await rig.ledger.count()) === numbers.length - 2);
    await frozen.end('SIGKILL');
    await orders.finish(heir, numbers.length);
    await orders.expectAppliedOnce(numbers);
  });
});

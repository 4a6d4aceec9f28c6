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
});

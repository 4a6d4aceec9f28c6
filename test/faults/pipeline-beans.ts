import { type MessageContext, type MessageProducer, NonRetryableError } from '../../lib/index.js';
import { bean } from '../support/application.js';
import { newToken, record, runWorker } from '../support/workers/run-worker.js';
import { failureOf, hasReceipt, RECEIPTS, secondStageOf, type Stage, STAGES } from './pipeline.js';

function failAsPlanned(stage: Stage, { messages }: MessageContext): void {
  for (const { body, attempt } of messages) {
    const failure = failureOf(stage, (body as { n: number }).n);
    if (failure === 'non-retryable') throw new NonRetryableError('Planned');
    if (failure === 'always' || (failure === 'once' && attempt === 1)) throw new Error('Planned');
  }
}

async function takeOrder({ n }: { n: number }, context: MessageContext, producer: MessageProducer) {
  const effect = { n, token: newToken() };
  await record('order', context, effect);
  await producer.send(STAGES[secondStageOf(n)].source, effect);
  if (hasReceipt(n)) await producer.send(RECEIPTS, effect);
  failAsPlanned('order', context);
}

/** Writes the token that it was sent, which the checker compares with the order's. */
function secondStage(stage: Stage) {
  return async (_input: unknown, context: MessageContext<any>) => {
    await record(stage, context, ...context.messages.map(({ body }) => body));
    failAsPlanned(stage, context);
  };
}

function at(stage: Stage) {
  return { destination: STAGES[stage].source, deadMessageDestination: STAGES[stage].dead };
}

export const runPipeline = () =>
  runWorker(
    [
      bean('Orders', at('order'), takeOrder),
      bean(
        'Shipments',
        { ...at('shipment'), maxPoolSize: 2, batch: { completionSize: 50, completionTimeout: 200 } },
        secondStage('shipment'),
      ),
      bean(
        'Events',
        { ...at('event'), subscription: 'audit', messagesPerTransaction: 20 },
        secondStage('event'),
      ),
    ],
    {
      heartbeat: 1000,
      transactions: { recoveryInterval: 1000 },
      // The first wait passes in the process, and the second in the log.
      defaults: { redeliveryAttempts: 2, redeliveryInterval: [50, 600] },
    },
  );

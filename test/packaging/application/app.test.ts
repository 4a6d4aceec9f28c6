import { Test } from '@nestjs/testing';
import { MessageDrivenHarness, MessageDrivenTestingModule } from 'nestjs-message-driven/testing';
import { AppModule } from './app';

it('handles a message under stock Jest', async () => {
  const module = await Test.createTestingModule({
    imports: [AppModule, MessageDrivenTestingModule],
  }).compile();
  await module.init();
  const harness = module.get(MessageDrivenHarness);

  expect(await harness.deliver('notes', { text: 'hello' })).toMatchObject({
    status: 'completed',
    attempts: 2,
  });
  expect(harness.sent('noted')).toMatchObject([{ body: { text: 'hello' } }]);
  await module.close();
}, 60_000);

// Handles one message with none of the optional peers, from the build that the argument names.
const load = async (name) => (process.argv[2] === 'import' ? import(name) : module.require(name));

async function main() {
  const { Module } = await load('@nestjs/common');
  const { NestFactory } = await load('@nestjs/core');
  const { MessageDriven, MessageDrivenHealthIndicator, MessageDrivenModule, MessageProducer } =
    await load('nestjs-message-driven');

  class Echo {
    onMessage(body) {
      return body;
    }
  }
  class AppModule {}
  MessageDriven('echo')(Echo);
  Module({ imports: [MessageDrivenModule.forRoot({ url: 'memory://' })], providers: [Echo] })(AppModule);

  const app = await NestFactory.createApplicationContext(AppModule, { logger: ['error'] });
  const reply = await app.get(MessageProducer).request('echo', 'hello');
  const { messaging } = await app.get(MessageDrivenHealthIndicator).isHealthy('messaging');
  const transport = await load('nestjs-message-driven/microservices').catch((error) => error.message);
  console.log(JSON.stringify({ reply, health: messaging.status, transport }));
  await app.close();
}

void main();

import { NestFactory } from '@nestjs/core';
import { MessageDrivenContainer, MessageProducer } from 'nestjs-message-driven';
import { DataSource } from 'typeorm';
import { AppModule, Note } from './app.js';

async function main() {
  const app = await NestFactory.create(AppModule, { logger: ['error'] });
  await app.listen(0, '127.0.0.1');

  const completed = new Promise((resolve) => app.get(MessageDrivenContainer).on('completed', resolve));
  await app.get(MessageProducer).send('notes', { text: 'hello' });
  await completed;

  const response = await fetch(`${await app.getUrl()}/health`);
  const notes = await app.get(DataSource).getRepository(Note).find();
  console.log(JSON.stringify({ notes, status: response.status, health: await response.json() }));
  await app.close();
}

void main();

import { NestFactory } from '@nestjs/core';
import { AppModule } from './app.module.js';
import { showAround } from './demo/show-around.js';

const app = await NestFactory.create(AppModule);

// On SIGTERM or Ctrl-C, running handlers finish before the database closes.
app.enableShutdownHooks();

await app.listen(process.env.PORT || 3000, '127.0.0.1');
await showAround(app);

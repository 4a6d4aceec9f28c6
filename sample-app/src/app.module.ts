import { Module } from '@nestjs/common';
import { TerminusModule } from '@nestjs/terminus';
import { TypeOrmModule } from '@nestjs/typeorm';
import { MessageDrivenModule } from 'nestjs-message-driven';
import { MessageDrivenConsoleModule } from 'nestjs-message-driven/console';
import { ConsoleTokenGuard } from './console/console-token.guard.js';
import { databaseOptions } from './database-options.js';
import { HealthController } from './health/health.controller.js';
import { Invoice } from './invoices/invoice.entity.js';
import { InvoicesController } from './invoices/invoices.controller.js';
import { messagingOptions } from './messaging-options.js';
import { OrderBean } from './orders/order.bean.js';
import { OrdersController } from './orders/orders.controller.js';
import { PaymentBean } from './payments/payment.bean.js';
import { PaymentGateway } from './payments/payment.gateway.js';
import { ReceiptBean } from './payments/receipt.bean.js';
import { SalesTotal } from './sales/sales-total.entity.js';
import { SalesBean } from './sales/sales.bean.js';
import { SalesController } from './sales/sales.controller.js';

@Module({
  imports: [
    TypeOrmModule.forRootAsync({ useFactory: databaseOptions }),
    TypeOrmModule.forFeature([Invoice, SalesTotal]),
    MessageDrivenModule.forRootAsync({ useFactory: messagingOptions }),
    MessageDrivenConsoleModule.forRoot({ guard: ConsoleTokenGuard, path: 'console' }),
    TerminusModule,
  ],
  controllers: [OrdersController, InvoicesController, SalesController, HealthController],
  providers: [OrderBean, PaymentBean, PaymentGateway, ReceiptBean, SalesBean],
})
export class AppModule {}

import { Controller, Get } from '@nestjs/common';
import { InjectRepository } from '@nestjs/typeorm';
import { Repository } from 'typeorm';
import { Invoice } from './invoice.entity.js';

@Controller('invoices')
export class InvoicesController {
  constructor(@InjectRepository(Invoice) private readonly invoices: Repository<Invoice>) {}

  @Get()
  async list(): Promise<{ count: number; latest: Invoice[] }> {
    const [latest, count] = await this.invoices.findAndCount({ order: { id: 'DESC' }, take: 20 });
    return { count, latest };
  }
}

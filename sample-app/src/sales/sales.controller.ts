import { Controller, Get } from '@nestjs/common';
import { InjectRepository } from '@nestjs/typeorm';
import { Repository } from 'typeorm';
import { SalesTotal } from './sales-total.entity.js';

@Controller('sales')
export class SalesController {
  constructor(@InjectRepository(SalesTotal) private readonly totals: Repository<SalesTotal>) {}

  @Get()
  bestSellers(): Promise<SalesTotal[]> {
    return this.totals.find({ order: { cents: 'DESC' }, take: 20 });
  }
}

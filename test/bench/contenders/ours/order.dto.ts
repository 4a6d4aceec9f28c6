import { IsInt, IsString } from 'class-validator';
import type { Order } from '../../order.js';

export class OrderDto implements Order {
  @IsInt() id!: number;
  @IsString() customer!: string;
  @IsInt() total!: number;
  @IsString() note!: string;
}

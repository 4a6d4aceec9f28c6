import { Column, Entity, PrimaryColumn } from 'typeorm';

@Entity()
export class SalesTotal {
  @PrimaryColumn()
  product!: string;

  @Column()
  orders!: number;

  @Column('bigint', { transformer: { from: Number, to: (cents: unknown) => cents } })
  cents!: number;
}

import { Column, Entity, PrimaryGeneratedColumn } from 'typeorm';

@Entity()
export class Invoice {
  @PrimaryGeneratedColumn()
  id!: number;

  // No unique constraint is needed against redeliveries: the container applies each order once.
  @Column()
  orderId!: string;

  @Column()
  product!: string;

  @Column()
  cents!: number;

  @Column({ default: false })
  paid!: boolean;
}

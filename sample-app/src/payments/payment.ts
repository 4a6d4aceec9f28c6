export interface Sale {
  orderId: string;
  product: string;
  cents: number;
}

export interface Payment extends Sale {
  invoiceId: number;
  card?: string;
}

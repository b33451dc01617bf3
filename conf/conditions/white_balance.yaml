white_balance: 0.5

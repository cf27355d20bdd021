title: A vending machine

title: A wallet

title: A ticket queue
doctests: true

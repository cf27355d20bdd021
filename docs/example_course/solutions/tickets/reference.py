def label(number):
    return str(number % 1000).zfill(3)


class Desk:
    def __init__(self):
        self.waiting = []

    def join(self, name):
        self.waiting.append(name)

    def serve(self):
        if not self.waiting:
            raise LookupError("nobody is waiting")
        print("Now serving", self.waiting.pop(0))

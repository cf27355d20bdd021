title: Reverse a linked list
function: reverse
limits: {seconds: 10}  # one check has a list of 50,000 nodes

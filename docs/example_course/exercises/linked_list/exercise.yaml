title: Reverse a linked list
function: reverse

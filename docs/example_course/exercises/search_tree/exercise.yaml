title: Insert into a search tree
function: insert
keep_arguments: true

title: An essay
order: 2
files: [essay.md]

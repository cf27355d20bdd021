title: A shop in two modules
files: [shop/]
function: shop.cart.total

resources: [shop.yaml]
images: [{name: shop, newTag: "2"}]

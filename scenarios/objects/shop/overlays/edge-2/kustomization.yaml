resources: [../../base]
images: [{name: shop, newName: us.example.com/shop}]
replicas: [{name: shop, count: 1}]
patches:
- target: {kind: HTTPRoute}
  patch: |-
    - {op: replace, path: /spec/hostnames, value: [us.shop.example.com]}

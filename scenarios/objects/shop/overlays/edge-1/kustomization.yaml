resources: [../../base]
images: [{name: shop, newName: eu.example.com/shop}]
replicas: [{name: shop, count: 3}]
patches:
- target: {kind: HTTPRoute}
  patch: |-
    - {op: replace, path: /spec/hostnames, value: [eu.shop.example.com]}

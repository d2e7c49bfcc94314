apiVersion: shop.example.com/v1
kind: Cache
metadata:
  name: cache-sample
spec:
  port: 11211
  size: 1

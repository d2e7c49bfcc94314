apiVersion: shop.example.com/v1
kind: Backup
metadata:
  name: backup-sample
spec:
  cache: cache-sample
  keep: 3

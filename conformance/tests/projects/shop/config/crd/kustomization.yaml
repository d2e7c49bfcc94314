resources:
- bases/shop.example.com_caches.yaml
- bases/shop.example.com_backups.yaml

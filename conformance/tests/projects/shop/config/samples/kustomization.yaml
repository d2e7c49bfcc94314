resources:
- shop_v1_cache.yaml
- shop_v1_backup.yaml

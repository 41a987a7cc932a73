apiVersion: cache.example.com/v1
kind: Redis
metadata:
  name: carts
spec:
  mode: replication
  replicas: 3
  storage: 2Gi

apiVersion: web.example.com/v1
kind: Nginx
metadata:
  name: front
spec:
  replicas: 2

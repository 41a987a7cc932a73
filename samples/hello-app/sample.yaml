apiVersion: apps.example.com/v1
kind: HelloApp
metadata:
  name: web
spec:
  image: nginx:1.29
  size: 3

apiVersion: apps.example.com/v1
kind: VisitorApp
metadata:
  name: lobby
spec:
  replicas: 2
  visitorMessage: Welcome to the lobby!
  resources:
    requests: { cpu: '0.1', memory: 64Mi }
    limits: { memory: 1024Mi }

"""What every step shares: the course's folder, its gradebook, and a lesson as it was released."""

() => window.__wellwornRecorder?.finish()

(element) => window.__wellwornRecorder.placeOf(element)

#pragma once

#include <algorithm>
#include <initializer_list>
#include <stdexcept>

namespace cv::imgstats::python {

//! A number for each dimension. As std::vectors, these took a third of a small call's time in malloc.
template <class T>
class PerDimension {
public:
    static constexpr size_t kMost = 32;

    // The default forms would clear and copy all the room.
    PerDimension() {}
    PerDimension(const PerDimension& other) noexcept { *this = other; }

    PerDimension& operator=(const PerDimension& other) noexcept
    {
        if (this != &other) {
            size_ = other.size_;
            std::copy(other.begin(), other.end(), values_);
        }
        return *this;
    }

    PerDimension(std::initializer_list<T> values) { append(values.begin(), values.end()); }

    template <class Iterator>
    PerDimension(Iterator first, Iterator last)
    {
        append(first, last);
    }

    template <class Iterator>
    void append(Iterator first, Iterator last)
    {
        for (; first != last; ++first)
            append(static_cast<T>(*first));
    }

    void append(T value)
    {
        if (size_ == kMost)
            throw std::length_error("An array must have at most 32 dimensions");
        values_[size_++] = value;
    }

    size_t size() const { return size_; }
    bool empty() const { return size_ == 0; }
    const T* begin() const { return values_; }
    const T* end() const { return values_ + size_; }
    T back() const { return values_[size_ - 1]; }
    T operator[](size_t i) const { return values_[i]; }
    T& operator[](size_t i) { return values_[i]; }
    bool operator==(const PerDimension& other) const { return std::ranges::equal(*this, other); }

private:
    size_t size_ = 0;
    T values_[kMost];
};

} // namespace cv::imgstats::python

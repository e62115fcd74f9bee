#pragma once

// OpenCV's tonemapping interfaces, but for `process`, which each module adds with the operator that `op()` gives.

#include <string>
#include <utility>
#include <vector>

#include "opencv2/imgstats/detail/drop_in_curves.hpp"

namespace cv::imgstats::detail::drop_in {

struct Parameter {
    const char* name; //!< As OpenCV stores it.
    Interval<float> accepted;
    const char* requirement;

    static Parameter positive(const char* name) { return {name, {FLT_MIN, FLT_MAX}, "be finite and positive"}; }
    static Parameter notNegative(const char* name) { return {name, {0, FLT_MAX}, "be finite and not negative"}; }
    static Parameter finite(const char* name) { return {name, {-FLT_MAX, FLT_MAX}, "be finite"}; }
    static Parameter share(const char* name) { return {name, {0, 1}, "be from 0 to 1"}; }
};

//! Gamma is parameter 0.
template <class Interface>
class Settings : public Interface {
public:
    float getGamma() const override { return get(0); }
    void setGamma(float gamma) override { set(0, gamma); }

    void write(FileStorage& storage) const override
    {
        this->writeFormat(storage);
        storage << "name" << name_;
        for (size_t i = 0; i < values_.size(); ++i)
            storage << parameters_[i].name << values_[i];
    }

    void read(const FileNode& node) override
    {
        if (const std::string name = node["name"].string(); name != name_)
            Checker(name_).reject({"name"}, std::string("be ") + name_, name.empty() ? "absent" : name);
        std::vector<float> values;
        for (const Parameter& parameter : parameters_) {
            const FileNode number = node[parameter.name];
            if (!number.isReal() && !number.isInt())
                Checker(name_).reject({parameter.name}, "be a number", number.empty() ? "absent" : "something else");
            values.push_back(checked(parameter, static_cast<float>(number)));
        }
        values_ = values;
    }

protected:
    Settings(const char* name, float gamma, const std::vector<std::pair<Parameter, float>>& others) : name_(name)
    {
        add(Parameter::positive("gamma"), gamma);
        for (const auto& [parameter, value] : others)
            add(parameter, value);
    }

    const char* name() const { return name_; }
    float get(int i) const { return values_[i]; }
    void set(int i, float value) { values_[i] = checked(parameters_[i], value); }

private:
    void add(const Parameter& parameter, float value)
    {
        values_.push_back(checked(parameter, value));
        parameters_.push_back(parameter);
    }

    float checked(const Parameter& parameter, float value) const
    {
        Checker(name_).require(value >= parameter.accepted.lo && value <= parameter.accepted.hi, parameter.name,
                               parameter.requirement, value);
        return value;
    }

    const char* name_;
    std::vector<Parameter> parameters_;
    std::vector<float> values_;
};

template <class Interface>
class LinearSettings : public Settings<Interface> {
public:
    explicit LinearSettings(float gamma) : Settings<Interface>("Tonemap", gamma, {}) {}

    Linear op() const { return {}; }
};

template <class Interface>
class DragoSettings : public Settings<Interface> {
public:
    DragoSettings(float gamma, float saturation, float bias)
        : Settings<Interface>("TonemapDrago", gamma,
                              {{Parameter::positive("bias"), bias}, {Parameter::notNegative("saturation"), saturation}})
    {}

    float getBias() const override { return this->get(1); }
    void setBias(float bias) override { this->set(1, bias); }
    float getSaturation() const override { return this->get(2); }
    void setSaturation(float saturation) override { this->set(2, saturation); }

    Drago op() const { return {getSaturation(), getBias()}; }
};

template <class Interface>
class ReinhardSettings : public Settings<Interface> {
public:
    ReinhardSettings(float gamma, float intensity, float light, float colour)
        : Settings<Interface>("TonemapReinhard", gamma,
                              {{Parameter::finite("intensity"), intensity},
                               {Parameter::share("light_adapt"), light},
                               {Parameter::share("color_adapt"), colour}})
    {}

    float getIntensity() const override { return this->get(1); }
    void setIntensity(float intensity) override { this->set(1, intensity); }
    float getLightAdaptation() const override { return this->get(2); }
    void setLightAdaptation(float light) override { this->set(2, light); }
    float getColorAdaptation() const override { return this->get(3); }
    void setColorAdaptation(float colour) override { this->set(3, colour); }

    Reinhard op() const { return {getIntensity(), getLightAdaptation(), getColorAdaptation()}; }
};

template <class Interface>
class MantiukSettings : public Settings<Interface> {
public:
    MantiukSettings(float gamma, float scale, float saturation)
        : Settings<Interface>(
              "TonemapMantiuk", gamma,
              {{Parameter::notNegative("scale"), scale}, {Parameter::notNegative("saturation"), saturation}})
    {}

    float getScale() const override { return this->get(1); }
    void setScale(float scale) override { this->set(1, scale); }
    float getSaturation() const override { return this->get(2); }
    void setSaturation(float saturation) override { this->set(2, saturation); }

    Mantiuk op() const { return Mantiuk::of(getScale(), getSaturation()); }
};

} // namespace cv::imgstats::detail::drop_in
